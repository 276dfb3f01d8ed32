# One image for the web server, the workers and the sweeper. torch brings its own CUDA libraries.
# Build it from the repository's root: docker build --file deploy/Dockerfile .
FROM node:22-bookworm-slim AS frontend
WORKDIR /source
COPY frontend frontend
RUN npm --prefix frontend ci && npm --prefix frontend run build

FROM python:3.11-slim-bookworm
WORKDIR /source
COPY requirements.txt pyproject.toml README.md LICENSE build_frontend.py ./
COPY ml ml
COPY webapp webapp
COPY --from=frontend /source/webapp/config/frontend_build webapp/config/frontend_build
RUN pip install --no-cache-dir --constraint requirements.txt . \
    && useradd --uid 10001 --create-home lamina \
    && install --directory --owner lamina --mode 700 /data
USER 10001
WORKDIR /data
ENV LAMINA_HOME=/data HF_HOME=/data/downloads
ENTRYPOINT ["lamina"]
CMD ["web", "--bind", "0.0.0.0:8000"]
