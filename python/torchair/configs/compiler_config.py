"""The graph engine's settings. Scripts may set them; no result here depends on them."""


class CompilerConfig:
    def __getattr__(self, section: str) -> "CompilerConfig":
        if section.startswith("_"):
            raise AttributeError(section)
        return vars(self).setdefault(section, CompilerConfig())
