# From the repository's root: docker build -f deploy/docker/Dockerfile -t cartal .
FROM debian:12-slim AS build
WORKDIR /src
COPY deploy/install-packages deploy/packages.txt deploy/
RUN deploy/install-packages build deb
COPY . .
RUN make -j"$(nproc)" deb

FROM debian:12-slim
COPY --from=build /src/build/cartal_*.deb /tmp/
RUN apt-get update \
    && apt-get install -y --no-install-recommends /tmp/cartal_*.deb ca-certificates \
    && rm -rf /var/lib/apt/lists/* /tmp/cartal_*.deb \
    && install -d -o 10001 -g 10001 -m 700 /var/lib/cartal /var/cache/cartal /run/cartal
ENV CARTAL_HOME=/var/lib/cartal XDG_CACHE_HOME=/var/cache/cartal
USER 10001:10001
ENTRYPOINT ["cartal"]
CMD ["serve"]
