"""The bodies of requests, answers and errors: those of Text Embeddings Inference (TEI) and of the Inference API."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

ErrorType = Literal["Validation", "Empty", "Overloaded", "Backend", "Unauthorized"]
# A wrong item ends the validation, or a body of a million numbers would make a million errors.
Strings = Annotated[list[str], Field(fail_fast=True)]
Nested = Annotated[list[Strings], Field(fail_fast=True)]
EXAMPLE = "배송은 빠른데 품질은 별로예요"


class Refusal(Exception):
    """The message never quotes a text."""

    def __init__(self, status: int, message: str, kind: ErrorType = "Validation") -> None:
        self.status, self.body = status, {"error": message, "error_type": kind}


class ErrorResponse(BaseModel):
    error: str
    error_type: ErrorType


class Prediction(BaseModel):
    label: str
    score: float
    blank: bool | None = Field(
        default=None, description="On a text's first prediction, and only if true, as are the next two."
    )
    unreadable: bool | None = None
    truncated: bool | None = None


class Body(BaseModel):
    model_config = ConfigDict(strict=True)


class TextsRequest(Body):
    inputs: str | Strings = Field(description="a string or a list of strings", examples=[EXAMPLE])

    def texts(self) -> list[str]:
        return [self.inputs] if isinstance(self.inputs, str) else self.inputs


class Parameters(Body):
    top_k: int | None = Field(default=None, ge=1)
    function_to_apply: Literal["sigmoid", "softmax", "none"] | None = None


class ClassifyRequest(TextsRequest):
    parameters: Parameters | None = None


class ExplainRequest(TextsRequest):
    method: str | None = Field(default=None, max_length=100)
    label: str | None = Field(default=None, max_length=1000)
    level: Literal["word", "token"] = "word"


class PredictRequest(Body):
    inputs: Nested | str | Strings = Field(
        union_mode="left_to_right",  # or a batch is also copied into the error of each form that it does not fit
        description='a string, a pair of strings that are read as one text, or a batch such as [["one"], ["two"]]',
        examples=[EXAMPLE],
    )
    truncate: bool | None = False
    truncation_direction: Literal["right", "left", "Right", "Left"] = "right"
    raw_scores: bool = False

    @property
    def is_batch(self) -> bool:
        return isinstance(self.inputs, list) and not (self.inputs and isinstance(self.inputs[0], str))

    def texts(self) -> list[str]:
        inputs: Any = self.inputs
        rows = inputs if self.is_batch else [[inputs] if isinstance(inputs, str) else inputs]
        if not set(map(len, rows)) <= {1, 2}:
            raise Refusal(422, f"`inputs` must be {PredictRequest.model_fields['inputs'].description}")
        if not all(map(any, rows)):
            raise Refusal(400, "`inputs` cannot be empty", "Empty")
        return list(map("\n".join, rows))


Request = TypeVar("Request", bound=Body)


def parse(kind: type[Request], body: bytes) -> Request:
    try:
        return kind.model_validate_json(body.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        first = error.errors(include_url=False, include_input=False)[0]
    if first["type"] == "json_invalid":
        cause = first["ctx"]["error"]
        hint = " (a lone surrogate is not a character)" * ("hex escape" in cause)
        raise Refusal(400, f"The body is not valid JSON in UTF-8: {cause}{hint}")
    if not first["loc"]:
        raise Refusal(422, 'The body must be a JSON object, such as {"inputs": "a text"}')
    if first["loc"][0] == "inputs":
        raise Refusal(422, f"`inputs` must be {kind.model_fields['inputs'].description}")
    raise Refusal(422, f"`{'.'.join(map(str, first['loc']))}`: {first['msg']}")
