"""An analyzer that goes by a few words, so that a test knows every opinion that a page should show."""

import re

ASPECTS = {"배송": "delivery", "품질": "quality", "로그인": "stability", "가격": "price"}
VERDICTS = {"negative": "느[려리렸]|별로|안 ?[돼되]|비싸|눅눅", "positive": "빨라|빠르|좋|저렴", "neutral": "보통"}


class WordAnalyzer:
    aspect_names = (*ASPECTS.values(), "overall")

    def __init__(self, *_):
        pass

    def analyze(self, texts):
        return [self._analysis(text) for text in ([texts] if isinstance(texts, str) else texts)]

    def _analysis(self, text):
        if not re.search("[가-힣]", text):
            return {"label": "neutral", "score": 0.0, "opinions": [], "unreadable": True}
        score = 0.7 if "아마" in text else 0.99
        opinions = [
            {"aspect": next((ASPECTS[word] for word in ASPECTS if word in clause[0]), "overall"), "label": label}
            | {"score": score, "text": clause[0], "start": clause.start(), "end": clause.end()}
            for clause in re.finditer(r"[^,\s][^,]*", text)
            for label, pattern in VERDICTS.items()
            if re.search(pattern, clause[0])
        ]
        labels = {opinion["label"] for opinion in opinions} - {"neutral"}
        return {
            "label": "mixed" if len(labels) > 1 else next(iter(labels), "neutral"),
            "score": score,
            "opinions": opinions,
        }
