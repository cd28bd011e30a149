"""Run by each kernel that the tests start, to treat deprecations as pytest does."""

import warnings

for category in (DeprecationWarning, PendingDeprecationWarning, FutureWarning):
    warnings.filterwarnings("ignore", category=category)  # or nbval would see it as new output
    warnings.filterwarnings("error", category=category, module=r"(kqlib|kqteach|__main__)\b")
warnings.filterwarnings("error", category=FutureWarning, module=r"sklearn\b")

del warnings, category  # a lesson must not come to rely on these names
