# Build it from the top of the repository: docker build -f container/Dockerfile -t countersign .

# This image has the compiler that the SQLite binding needs where no prebuilt one can be downloaded.
FROM node:24-bookworm AS build
WORKDIR /source
COPY . .
RUN npm ci --ignore-scripts \
  && npm pack --pack-destination /tmp \
  && npm install --global --prefix /opt/countersign /tmp/countersign-*.tgz pg@8 pg-boss@12

FROM node:24-bookworm-slim
RUN apt-get update \
  && apt-get install --yes --no-install-recommends bubblewrap ca-certificates curl git openssh-client socat tini \
  && rm -rf /var/lib/apt/lists/* \
  && install --directory --owner node --group node /project
COPY --from=build /opt/countersign /usr/local

# As root, bubblewrap would need a capability that containers do not have. Any other user gets a user namespace instead.
USER node
WORKDIR /project
# tini collects the processes that steps leave behind.
ENTRYPOINT ["tini", "--"]
CMD ["countersign", "serve"]
