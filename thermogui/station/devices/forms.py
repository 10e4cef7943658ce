"""How a camera is named. Apart from their table, so that `--help` loads no driver."""

CAMERA_FORMS = "simulator[:polarimetric], replay:PATH, genicam[:SERIAL], gige[:ADDRESS] or a rig file (.toml)"
