# ruff: noqa: F821 (lit defines config and lit_config)
import os

import lit.formats

build = os.path.abspath(lit_config.params["build"])

config.name = "cotan"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(build, "test", "lit")
config.environment["PATH"] = os.pathsep.join(
    [os.path.join(build, "bin"), lit_config.params["llvm"], os.environ["PATH"]]
)
config.environment["COTAN_CACHE_DIR"] = ""
config.substitutions.append(("%root", os.path.dirname(config.test_source_root)))
flags = f"$(pkg-config --cflags --libs {build}/cotan-plugin.pc)"
config.substitutions.append(("%plugin-cc", f"clang -shared -fPIC {flags}"))
if os.path.isdir("/usr/share/datasets/fashion-mnist"):
    config.available_features.add("fashion-mnist")
