"""Presidio on the outputs of steps: analyse.py SPACY_MODEL|blank PROCESSES STEPS.jsonl prints each one's spans."""

import json
import multiprocessing
import sys
from pathlib import Path

import spacy
import tldextract
from presidio_analyzer import AnalyzerEngine, BatchAnalyzerEngine
from presidio_analyzer.nlp_engine import SpacyNlpEngine

KINDS = {
    "EMAIL_ADDRESS": "email",
    "PHONE_NUMBER": "phone",
    "CREDIT_CARD": "card",
    "IBAN_CODE": "iban",
    "US_SSN": "ssn",
    "IP_ADDRESS": "ip",
}
BATCH = 50
# Below this lie guesses such as any nine digits.
LEAST_SCORE = 0.4

model, processes, file = sys.argv[1:]
# By default it would fetch the list of domain endings, of which it has a copy.
tldextract.tldextract.TLD_EXTRACTOR = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
language = SpacyNlpEngine(models=[{"lang_code": "en", "model_name": model}])
if model == "blank":
    language.nlp = {"en": spacy.blank("en")}
analyser = BatchAnalyzerEngine(AnalyzerEngine(nlp_engine=language))


def spans(texts: list[str]) -> list[list[tuple[str, int, int]]]:
    results = analyser.analyze_iterator(texts, "en", BATCH, entities=list(KINDS), score_threshold=LEAST_SCORE)
    return [[(KINDS[found.entity_type], found.start, found.end) for found in result] for result in results]


def main() -> None:
    texts = [json.loads(line)["output"] for line in Path(file).read_text().splitlines()]
    count = int(processes)
    shares = [texts[len(texts) * part // count : len(texts) * (part + 1) // count] for part in range(count)]
    # Forked, so that the model is loaded once.
    with multiprocessing.get_context("fork").Pool(count) as pool:
        print(json.dumps([found for share in pool.map(spans, shares) for found in share]))


if __name__ == "__main__":
    main()
