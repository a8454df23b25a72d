# From the repository's root: docker build -f deploy/Dockerfile -t aaramse .
FROM python:3.11-slim-bookworm AS build
RUN pip install --no-cache-dir uv
WORKDIR /src
ENV UV_PROJECT_ENVIRONMENT=/opt/aaramse UV_LINK_MODE=copy UV_PYTHON_DOWNLOADS=never
# The dependencies first, so that a change to the source does not install them again.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --no-install-project
COPY . .
RUN uv sync --frozen --no-dev --no-editable

FROM python:3.11-slim-bookworm
# Pango and the fonts are for PDFs. The client is for backups, and must be no older than the server.
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 \
        fonts-dejavu-core fonts-noto-cjk fonts-noto-color-emoji tzdata postgresql-client-15 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /var/lib/aaramse --no-create-home aaramse \
    && install -d -m 700 -o aaramse -g aaramse /var/lib/aaramse
COPY --from=build /opt/aaramse /opt/aaramse
ENV PATH=/opt/aaramse/bin:$PATH AARAMSE_DATA_DIR=/var/lib/aaramse AARAMSE_LOG_FORMAT=json
USER 10001
EXPOSE 8080
ENTRYPOINT ["aaramse"]
CMD ["run", "web", "--host", "0.0.0.0"]
