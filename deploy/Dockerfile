# Build from the repository's root:  docker build -f deploy/Dockerfile -t slashsheet .
FROM python:3.12-slim-bookworm AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY adapters adapters
COPY bot bot
COPY core core
COPY skills skills
# For more platforms, add --build-arg EXTRAS=teams,matrix.
ARG EXTRAS=""
RUN python -m venv /opt/slashsheet \
    && /opt/slashsheet/bin/pip install --no-cache-dir --constraint constraints.txt ".${EXTRAS:+[$EXTRAS]}"

FROM python:3.12-slim-bookworm
# The font draws Chinese, Japanese and Korean in charts; git is for `skills install`; tini collects orphans.
# For Node skills, add --build-arg PACKAGES=nodejs.
ARG PACKAGES=""
RUN apt-get update \
    && apt-get install -y --no-install-recommends fonts-wqy-microhei git tini $PACKAGES \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home slashsheet \
    && install -d -o slashsheet -g slashsheet -m 700 /data
COPY --from=build /opt/slashsheet /opt/slashsheet
ENV PATH=/opt/slashsheet/bin:$PATH \
    SLASHSHEET_HOME=/data \
    SLASHSHEET_HOST=0.0.0.0 \
    SLASHSHEET_PORT=8080 \
    XDG_CACHE_HOME=/tmp/cache
USER 10001:10001
WORKDIR /home/slashsheet
VOLUME /data
EXPOSE 8080
HEALTHCHECK --start-period=30s CMD ["python", "-c", \
    "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['SLASHSHEET_PORT'])); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["tini", "--", "slashsheet"]
CMD ["serve"]
