# Build from the repository's root: docker build -f deploy/Dockerfile .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN make build VERSION="$VERSION"

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /usr/share/zoneinfo /usr/share/zoneinfo
COPY --from=build /etc/passwd /etc/passwd
COPY --from=build --chown=65534:65534 /var/opt /var/lib/fairlead
COPY --from=build /src/bin/fairlead /usr/local/bin/fairlead
USER 65534:65534
ENV XDG_STATE_HOME=/var/lib
VOLUME /var/lib/fairlead
ENTRYPOINT ["/usr/local/bin/fairlead"]
