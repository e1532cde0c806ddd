FROM --platform=${BUILDPLATFORM:-linux} golang:1.26 AS source
ARG TARGETARCH
# Users of `image: Dockerfile` pay for this build in every job, so the compiler
# writes no debug data and collects garbage less often.
ENV CGO_ENABLED=0 GOARCH=$TARGETARCH GOGC=400 GOFLAGS="-trimpath -buildvcs=false -gcflags=all=-dwarf=false"
WORKDIR /src
COPY . .

FROM source AS build-cli
ARG VERSION
RUN go build -ldflags="-s -w -X github.com/org/skillscan-action/internal/process.version=$VERSION" -o /skillscan ./cmd/skillscan

FROM scratch AS cli
COPY --from=source /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build-cli /skillscan /usr/local/bin/skillscan
ENV PATH=/usr/local/bin
USER 65532:65532
WORKDIR /work
ENTRYPOINT ["/usr/local/bin/skillscan"]

FROM source AS build-action
ARG VERSION
RUN go build -ldflags="-s -w -X github.com/org/skillscan-action/internal/process.version=$VERSION" -o /skillscan-action .

# The runner builds the last stage. It needs root to write to its mounts, and
# no shell in between, which would drop inputs that have a hyphen in their name.
FROM scratch AS action
COPY --from=source /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build-action /skillscan-action /skillscan-action
ENTRYPOINT ["/skillscan-action"]
