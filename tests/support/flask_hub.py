"""The program behind `hubs.flask_hub`."""

import logging
import sys
from contextlib import nullcontext

from celery import Celery
from celery.contrib.testing.worker import start_worker
from flask import Flask, request
from flask_websub.hub import Hub, SQLite3HubStorage
from werkzeug.serving import make_server


def main(port, database, mode, algorithm):
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    celery = Celery("hub", broker="memory://")
    celery.conf.update(task_always_eager=mode == "eager", broker_transport_options={"polling_interval": 0.01})
    hub = Hub(SQLite3HubStorage(database), celery, SIGNATURE_ALGORITHM=algorithm, REQUEST_TIMEOUT=30)
    hub.register_validator(lambda *about: "Not for you." if any("denied" in str(x) for x in about) else None)
    app = Flask(__name__)
    app.config["PUBLISH_SUPPORTED"] = True
    app.register_blueprint(hub.build_blueprint("/hub"))
    app.get("/hub/count")(lambda: str(len(list(hub.storage.get_callbacks(request.args["topic"])))))
    with nullcontext() if mode == "eager" else start_worker(celery, pool="solo", perform_ping_check=False):
        make_server("127.0.0.1", int(port), app, threaded=True).serve_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])
