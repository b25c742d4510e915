# Blocks git push --force.
if grep -q 'push --force'; then
  echo "Blocked: no forced pushes." >&2
  exit 1
fi
