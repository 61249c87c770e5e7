"""Telling a database that is away or busy from a fault of our own, and not waiting for one that is away."""

import errno
import sqlite3
from collections.abc import Callable
from functools import wraps
from threading import Event
from typing import ParamSpec, TypeVar

from pymongo.errors import (
    BulkWriteError,
    ConnectionFailure,
    InvalidOperation,
    OperationFailure,
    PyMongoError,
    ServerSelectionTimeoutError,
    WriteConcernError,
)

from app.storage.connection import client

P = ParamSpec("P")
T = TypeVar("T")

_TRANSACTION_OUTLIVED_LIMIT = 290
# What a restart, a failover, a moved range or an overload leaves behind.
# `mongos` passes on its own network errors so.
_INTERRUPTIONS = {
    6: "HostUnreachable",
    7: "HostNotFound",
    43: "CursorNotFound",
    89: "NetworkTimeout",
    91: "ShutdownInProgress",
    133: "FailedToSatisfyReadPreference",
    134: "ReadConcernMajorityNotAvailableYet",
    175: "QueryPlanKilled",
    189: "PrimarySteppedDown",
    202: "NetworkInterfaceExceededTimeLimit",
    237: "CursorKilled",
    239: "SnapshotTooOld",
    246: "SnapshotUnavailable",
    250: "StaleChunkHistory",
    262: "ExceededTimeLimit",
    _TRANSACTION_OUTLIVED_LIMIT: "TransactionExceededLifetimeLimitSeconds",
    365: "TemporarilyUnavailable",
    384: "ConnectionError",
    402: "ResourceExhausted",
    407: "PooledConnectionAcquisitionExceededTimeLimit",
    9001: "SocketException",
    10107: "NotWritablePrimary",
    11600: "InterruptedAtShutdown",
    11601: "Interrupted",
    11602: "InterruptedDueToReplStateChange",
    13388: "StaleConfig",
}
_LABELS = ("TransientTransactionError", "UnknownTransactionCommitResult", "RetryableWriteError")

_has_waited_in_vain = Event()


def ends_only_this_attempt(error: BaseException) -> bool:
    """Whether the transaction is known not to have committed, and may well succeed if it is run again."""
    cause = _driver_error(error)
    if cause is None or isinstance(cause, ServerSelectionTimeoutError):
        return False
    # MongoDB gives no label to the statement that it interrupts as it aborts an overdue transaction.
    was_aborted = _TRANSACTION_OUTLIVED_LIMIT in _codes(cause)
    is_unknown = cause.has_error_label("UnknownTransactionCommitResult")
    return cause.has_error_label("TransientTransactionError") or (was_aborted and not is_unknown)


def is_outage(error: BaseException) -> bool:
    """Whether the same request may succeed later, with nothing repaired."""
    cause = _driver_error(error)
    if cause is None:
        return False
    if isinstance(cause, InvalidOperation) and "after close" in str(cause):
        return True  # The process changed its connection meanwhile.
    lacks_majority = isinstance(cause, BulkWriteError) and cause.details.get("writeConcernErrors")
    is_away = isinstance(cause, ConnectionFailure | WriteConcernError) or cause.timeout or lacks_majority
    return bool(is_away or _codes(cause) & _INTERRUPTIONS.keys()) or any(map(cause.has_error_label, _LABELS))


def is_disk_full(error: BaseException) -> bool:
    """This machine's, where temporary files go."""
    if isinstance(error, sqlite3.OperationalError):
        return error.sqlite_errorcode == sqlite3.SQLITE_FULL
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def prompt_in_outage(function: Callable[P, T]) -> Callable[P, T]:
    """Once one call has waited for the database in vain, the next fail at once until it is seen again.

    Otherwise each would hold a server thread for the whole wait, and the queue behind them would grow.
    """

    @wraps(function)
    def guarded(*arguments: P.args, **keywords: P.kwargs) -> T:
        if _has_waited_in_vain.is_set():
            if not client().topology_description.has_writable_server():
                raise ConnectionFailure("The database is still away.")
            _has_waited_in_vain.clear()
        try:
            return function(*arguments, **keywords)
        except ServerSelectionTimeoutError:
            _has_waited_in_vain.set()
            raise

    return guarded


def _driver_error(error: BaseException | None) -> PyMongoError | None:
    # mongoengine wraps the driver's errors in its own, which lack the labels.
    while error is not None and not isinstance(error, PyMongoError):
        error = error.__context__
    return error


def _codes(error: PyMongoError) -> set[int | None]:
    if isinstance(error, BulkWriteError):
        return {each["code"] for each in error.details["writeErrors"]}
    return {error.code} if isinstance(error, OperationFailure) else set()
