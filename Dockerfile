FROM golang:1.26 AS build
ARG TARGETARCH
ARG VERSION=dev
# Users of `image: Dockerfile` pay for this build in every job, so the compiler
# writes no debug data and collects garbage less often.
ENV CGO_ENABLED=0 GOARCH=$TARGETARCH GOGC=400 GOFLAGS="-trimpath -buildvcs=false -gcflags=all=-dwarf=false"
ENV LDFLAGS="-s -w -X github.com/org/skillscan-action/internal/system/process.version=$VERSION"
WORKDIR /src
COPY . .
RUN go build -ldflags="$LDFLAGS" -o /skillscan-action .

FROM build AS build-cli
RUN go build -ldflags="$LDFLAGS" -o /skillscan ./cmd/skillscan

FROM scratch AS cli
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build-cli /skillscan /usr/local/bin/skillscan
ENV PATH=/usr/local/bin
USER 65532:65532
WORKDIR /work
ENTRYPOINT ["/usr/local/bin/skillscan"]

# The runner builds the last stage. It needs root to write to its mounts, and
# no shell in between, which would drop inputs that have a hyphen in their name.
FROM scratch AS action
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /skillscan-action /skillscan-action
ENTRYPOINT ["/skillscan-action"]
