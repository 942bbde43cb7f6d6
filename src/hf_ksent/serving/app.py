"""The routes. They read their own bodies, since FastAPI would hold a whole one before any limit applied."""

import hmac
import logging
import time
from collections.abc import Awaitable, Callable
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.routing import APIRoute
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic.json_schema import models_json_schema
from pydantic_core import to_json

from hf_ksent import __version__
from hf_ksent.core.errors import KsentError
from hf_ksent.serving import protocol
from hf_ksent.serving.limits import Bodies, Places
from hf_ksent.serving.protocol import Body, ErrorResponse, Prediction, Refusal
from hf_ksent.serving.service import Service

logger = logging.getLogger(__name__)

Answer = Callable[[Any, Request], Awaitable[Any]]

ERRORS: dict[int | str, dict[str, Any]] = {
    status: {"model": ErrorResponse, "description": description}
    for status, description in {
        400: "Broken JSON, or nothing to label",
        401: "The API key is missing or wrong",
        408: "The body came too slowly",
        413: "The body, the batch or a text is too large",
        422: "A value of the wrong type",
        424: "The model failed",
        429: "The queue is full",
    }.items()
}


def _json(value: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(to_json(value, inf_nan_mode="null"), status, headers, "application/json")


def _refused(refusal: Refusal) -> Response:
    headers = {401: {"WWW-Authenticate": "Bearer"}, 408: {"Connection": "close"}, 429: {"Retry-After": "1"}}
    return _json(refusal.body, refusal.status, headers.get(refusal.status))


class _DirectRoute(APIRoute):
    """Its endpoint takes the request and gives the response, so FastAPI has no arguments to work out."""

    def get_route_handler(self) -> Callable[[Request], Any]:
        return self.endpoint


class _Gate:
    """All that a request passes on its way to the service."""

    def __init__(self, service: Service, api_key: str | None) -> None:
        self.metrics, self.bodies, self.api_key = service.metrics, Bodies(service.limits), api_key

    def authorize(self, request: Request) -> None:
        if self.api_key is not None:
            scheme, _, key = request.headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(key.encode("latin-1"), self.api_key.encode()):
                raise Refusal(401, "Send the API key in the header `Authorization: Bearer KEY`", "Unauthorized")

    async def _respond(self, request: Request, kind: type[Body], places: Places, answer: Answer) -> Response:
        body = bytearray()
        try:
            self.authorize(request)
            places.check()
            await self.bodies.read(request, body)
            with places.take():  # only now, so that a slow client takes no place
                return _json(await answer(protocol.parse(kind, bytes(body)), request))
        except Refusal as refusal:
            return _refused(refusal)
        except Exception as error:  # another library's message may quote a review, so only its kind is told
            cause = str(error) if isinstance(error, KsentError) else type(error).__name__
            logger.error(f"{request.url.path} failed: {cause}")
            return _refused(Refusal(424, f"Inference failed: {cause}", "Backend"))
        finally:
            self.bodies.release(body)

    def endpoint(self, path: str, kind: type[Body], places: Places, answer: Answer) -> Callable[[Request], Any]:
        seconds = self.metrics.seconds.labels(path)

        async def respond(request: Request) -> Response:
            started = time.perf_counter()
            response = await self._respond(request, kind, places, answer)
            seconds.observe(time.perf_counter() - started)
            self.metrics.requests.labels(path, response.status_code).inc()
            return response

        return respond


def create_app(service: Service, api_key: str | None = None) -> FastAPI:
    app = FastAPI(title="hf_ksent", summary="Korean sentiment", version=__version__, redoc_url=None)
    gate, kinds = _Gate(service, api_key), list[type[Body]]()
    queue, explaining = Places(service.limits.max_concurrent_requests), Places(service.limits.max_explain_requests)

    def post(path: str, summary: str, kind: type[Body], gives: Any, answer: Answer, places: Places = queue) -> None:
        kinds.append(kind)
        content = {"application/json": {"schema": {"$ref": f"#/components/schemas/{kind.__name__}"}}}
        extra = {"requestBody": {"required": True, "content": content}, **secured}
        documented = {"summary": summary, "response_model": gives, "responses": ERRORS, "openapi_extra": extra}
        endpoint = gate.endpoint(path, kind, places, answer)
        app.router.add_api_route(path, endpoint, methods=["POST"], route_class_override=_DirectRoute, **documented)

    secured: dict[str, Any] = {} if api_key is None else {"security": [{"key": []}]}
    post(
        "/predict",
        "Every label's score, as Text Embeddings Inference gives them",
        protocol.PredictRequest,
        list[Prediction] | list[list[Prediction]],
        lambda body, _: service.predict(body),
    )
    post(
        "/",
        "Every label's score, as InferenceClient.text_classification expects them",
        protocol.ClassifyRequest,
        list[list[Prediction]],
        lambda body, _: service.classify(body),
    )
    post(
        "/analyze",
        "The opinions in each text, as hf_ksent.analyze gives them",
        protocol.TextsRequest,
        list[dict[str, Any]],
        lambda body, _: service.analyze(body),
    )
    post(
        "/explain",
        "The words of each text with their weights, where torch is installed",
        protocol.ExplainRequest,
        list[dict[str, Any]],
        lambda body, request: service.explain(body, request.is_disconnected),
        explaining,
    )

    @app.get("/health", summary="200 once the model is loaded")
    @app.get("/", include_in_schema=False)
    async def health() -> Response:
        return _json({"status": "ok"})

    @app.get("/info", summary="The model and the limits", openapi_extra=secured)
    async def info(request: Request) -> Response:
        try:
            gate.authorize(request)
        except Refusal as refusal:
            return _refused(refusal)
        return _json(service.info())

    @app.get("/metrics", summary="Counts and times, for Prometheus", response_class=Response)
    def metrics() -> Response:
        return Response(service.metrics.text(), media_type=CONTENT_TYPE_LATEST)

    components = app.openapi()["components"]  # FastAPI keeps this document, and serves it
    _, bodies = models_json_schema(
        [(kind, "validation") for kind in kinds], ref_template="#/components/schemas/{model}"
    )
    components["schemas"] |= bodies["$defs"]
    if api_key is not None:
        components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    return app
