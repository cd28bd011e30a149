"""Run by each kernel that the tests start, to treat deprecations as pytest does."""

import os
import warnings

# Another library's deprecation is hidden, or nbval would see it as new output. A learner does see
# FutureWarnings, so .ci/run sets this variable to find them. Later filters override earlier ones.
warnings.filterwarnings("ignore", category=DeprecationWarning)
warnings.filterwarnings("ignore", category=PendingDeprecationWarning)
if not os.environ.get("KQLIB_SHOW_WARNINGS"):
    warnings.filterwarnings("ignore", category=FutureWarning)

for category in (DeprecationWarning, PendingDeprecationWarning, FutureWarning):
    warnings.filterwarnings("error", category=category, module=r"(kqlib|kqteach|__main__)\b")
warnings.filterwarnings("error", category=FutureWarning, module=r"sklearn\b")

del os, warnings, category  # a lesson must not come to rely on these names
