"""For any WSGI server: `gunicorn wsgi:app`. Run `laurel jobs start` beside it."""

from app.wsgi import app

application = app
