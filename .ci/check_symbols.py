"""Check that the static library is safe to link into someone else's program."""

import re
import subprocess
import sys

FORBIDDEN = r"(std::c(out|err|log)|_?exit|abort|f?printf|f?puts)$"

listing = subprocess.run(
    ["nm", "--demangle", sys.argv[1]], check=True, capture_output=True, text=True
)
faults, kernel_builds = [], 0
for block in listing.stdout.strip().split("\n\n"):
    name, *lines = block.splitlines()
    symbols = [(line[17], line[19:]) for line in lines]
    if name.startswith("kernels."):
        # Any other export could replace the baseline's copy with one that needs AVX.
        kernel_builds += 1
        exported = [s for kind, s in symbols if kind in "TWVDRBu" and "gxx_personality" not in s]
        faults += [f"{name} exports {s}" for s in exported if "detail::kernels_" not in s]
    faults += [f"{name} has {s}" for _, s in symbols if re.search(r"(?<!headcore_)nanoflann::", s)]
    faults += [f"{name} uses {s}" for kind, s in symbols if kind == "U" and re.match(FORBIDDEN, s)]
print(
    "\n".join(faults) or f"symbols are clean in all objects, {kernel_builds} kernel builds included"
)
sys.exit(bool(faults) or not kernel_builds)
