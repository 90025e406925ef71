"""Stock-taking by camera."""

from pkgutil import extend_path

# colcon installs the generated msg, srv and action modules in another folder of this name.
__path__ = extend_path(__path__, __name__)
