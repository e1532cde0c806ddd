name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

concurrency: release

jobs:
  check:
    permissions:
      contents: read
    uses: ./.github/workflows/ci.yml

  # Stop before anything is published if the last job could not move the major tag.
  token:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - env:
          HAS_TOKEN: ${{ secrets.RELEASE_TOKEN != '' }}
        run: |
          if [ "$HAS_TOKEN" != true ]; then
            echo "::error::Set the secret RELEASE_TOKEN to a token that can write this repository's contents and workflows."
            exit 1
          fi

  images:
    needs: [check, token]
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      packages: write
      id-token: write
      attestations: write
    outputs:
      action: ${{ steps.push.outputs.image }}@${{ steps.push.outputs.action }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Build and push
        id: push
        env:
          TOKEN: ${{ github.token }}
        run: |
          image="ghcr.io/${GITHUB_REPOSITORY,,}"
          echo "image=$image" >>"$GITHUB_OUTPUT"
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker buildx create --use
          # Cross-compile instead of emulating. Older builders reject this flag, so the Dockerfile lacks it.
          sed "s/^FROM golang/FROM --platform=\$BUILDPLATFORM golang/" Dockerfile >"$RUNNER_TEMP/Dockerfile"
          push() {
            docker buildx build . --file "$RUNNER_TEMP/Dockerfile" --push --target "$1" --tag "$2:$GITHUB_REF_NAME" \
              --platform linux/amd64,linux/arm64 --build-arg "VERSION=$GITHUB_REF_NAME" \
              --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
              --metadata-file "$RUNNER_TEMP/$1.json"
            digest=$(jq --exit-status --raw-output '."containerimage.digest"' "$RUNNER_TEMP/$1.json")
            echo "$1=$digest" >>"$GITHUB_OUTPUT"
          }
          push action "$image"
          push cli "$image/cli"
      - uses: actions/attest-build-provenance@a2bbfa25375fe432b6a289bc6b6cd05ecd0c4c32 # v4.1.0
        with:
          subject-name: ${{ steps.push.outputs.image }}
          subject-digest: ${{ steps.push.outputs.action }}
          push-to-registry: true
          create-storage-record: false
      - uses: actions/attest-build-provenance@a2bbfa25375fe432b6a289bc6b6cd05ecd0c4c32 # v4.1.0
        with:
          subject-name: ${{ steps.push.outputs.image }}/cli
          subject-digest: ${{ steps.push.outputs.cli }}
          push-to-registry: true
          create-storage-record: false

  binaries:
    needs: [check, token]
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write
      id-token: write
      attestations: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
        with:
          go-version: "1.26"
          cache: false
      - name: Build
        env:
          CGO_ENABLED: "0"
        run: |
          for os in linux darwin windows; do
            for arch in amd64 arm64; do
              GOOS=$os GOARCH=$arch go build -trimpath \
                -ldflags="-s -w -X github.com/org/skillscan-action/internal/system/process.version=$GITHUB_REF_NAME" \
                -o "dist/skillscan-$os-$arch$(GOOS=$os go env GOEXE)" ./cmd/skillscan
            done
          done
          cd dist
          sha256sum skillscan-* >SHA256SUMS
      - uses: actions/attest-build-provenance@a2bbfa25375fe432b6a289bc6b6cd05ecd0c4c32 # v4.1.0
        with:
          subject-checksums: dist/SHA256SUMS
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes

  major-tag:
    needs: [images, binaries]
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          # GitHub does not let GITHUB_TOKEN move a tag across a change to a workflow file.
          token: ${{ secrets.RELEASE_TOKEN }}
      - name: Point the major tag at a commit that names the image by digest
        env:
          IMAGE: ${{ needs.images.outputs.action }}
        run: |
          # Users pull without signing in. If they could not, the tag stays where it is.
          DOCKER_CONFIG=$(mktemp -d) docker pull "$IMAGE"
          sed -i "s|^  image: Dockerfile$|  image: docker://$IMAGE|" action.yml
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --message "Run the published image of $GITHUB_REF_NAME" action.yml
          git push --force origin "HEAD:refs/tags/${GITHUB_REF_NAME%%.*}"
