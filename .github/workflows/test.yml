name: test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 75
    strategy:
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Let bubblewrap make user namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install bubblewrap, then run every test
        run: .ci/run
  macos:
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Confine students' code with Seatbelt, and grade a class under it
        run: |
          make lint
          .venv/bin/python -m pytest tests/grader/isolation tests/grader/test_pipeline.py
  student-zip:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Make the zip, and the assignment as a student who knows the answers would fill it in
        run: |
          make lint
          .venv/bin/python tests/as_a_student.py prepare build/student
      - uses: actions/upload-artifact@v4
        with:
          name: student
          path: build/student
          retention-days: 1
  windows:
    needs: student-zip
    runs-on: windows-2025
    timeout-minutes: 30
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: student
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Install the zip as its README says, then run the assignment and hand it in
        run: python as_a_student.py run .
