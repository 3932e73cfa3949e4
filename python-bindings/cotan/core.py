"""What a library that is built on Cotan may ask about an array."""

from cotan._trace import Tracer

__all__ = ["Tracer"]
