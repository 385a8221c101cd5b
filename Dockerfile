FROM node:24-bookworm-slim AS build
WORKDIR /opt/sitrep
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:24-bookworm-slim
# Add the programs that your actions need, such as kubectl, in an image built on this one.
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates curl git \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node /srv/sitrep \
  && ln -s /opt/sitrep/dist/src/cli/main.js /usr/local/bin/sitrep
WORKDIR /opt/sitrep
COPY --from=build /opt/sitrep/package.json /opt/sitrep/manifest.yml /opt/sitrep/.env.example ./
COPY --from=build /opt/sitrep/node_modules node_modules
COPY --from=build /opt/sitrep/dist dist

USER node
WORKDIR /srv/sitrep
ENV HOST=0.0.0.0
EXPOSE 3000
HEALTHCHECK --start-period=30s CMD curl --fail --silent "http://127.0.0.1:${PORT:-3000}/healthz"
ENTRYPOINT ["sitrep"]
CMD ["start"]
