FROM python:3.13-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/jevweb && /opt/jevweb/bin/pip install --no-cache-dir -c requirements.txt .

FROM python:3.13-slim
RUN useradd --uid 10001 --create-home jevweb && install -d -o jevweb -m 700 /data
COPY --from=build /opt/jevweb /opt/jevweb
ENV PATH=/opt/jevweb/bin:$PATH JEVWEB_DATA_DIR=/data PYTHONUNBUFFERED=1
USER 10001
VOLUME /data
EXPOSE 8000
CMD ["jevweb", "serve", "--host", "0.0.0.0", "--port", "8000"]
