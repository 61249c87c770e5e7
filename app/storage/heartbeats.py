"""When each job last looked for work, so that a scheduler that has stopped is noticed."""

from datetime import datetime

from mongoengine import DateTimeField, StringField
from pymongo.write_concern import WriteConcern

from app.storage.clock import clock
from app.storage.documents import Stored


class Heartbeat(Stored):
    job: str = StringField(primary_key=True)
    at: datetime = DateTimeField(required=True)

    meta = {"collection": "heartbeats"}


def beat(job: str) -> None:
    heartbeats = Heartbeat.collection().with_options(write_concern=WriteConcern(w=1))
    heartbeats.update_one({"_id": job}, {"$set": {"at": clock.now()}}, upsert=True)
