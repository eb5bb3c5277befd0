#!/usr/bin/env bash
# The guest's side of kernel.sh: brings the subnet up, and runs the suite in the manager's place.
set -euo pipefail

"$(dirname "$0")/../linux/stack/connect.sh"
echo "Linux $(uname -r)"
weftd --once
WEFT_TEST_DEVICE=weft0 conformance_test --use-colour no "$@"
