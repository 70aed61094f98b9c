import importlib
import pkgutil
import sys

from threadpoolctl import threadpool_limits

import benchmarks

found = [m.name for m in pkgutil.iter_modules(benchmarks.__path__) if not m.name.startswith("_")]
if __name__ == "__main__":
    for name in sys.argv[1:] or found:
        module = importlib.import_module(f"benchmarks.{name}")
        if hasattr(module, "run"):
            with threadpool_limits(1):
                for label, figure in module.run():
                    print(f"{label:<62}{figure}", flush=True)
