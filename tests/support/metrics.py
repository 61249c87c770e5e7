from prometheus_client.parser import text_string_to_metric_families


def scrape(api, token):
    """Each sample's value, by its name and the values of its labels."""
    answer = api.using(token).get("/metrics")
    assert answer.status == 200, answer.text
    return {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(answer.text)
        for sample in family.samples
    }
