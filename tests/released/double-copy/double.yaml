format: 1
title: Double
kind: function
reference: double.expected.json
cases:
  - call: double(1)
  - call: double(2)
  - call: double(3)
stub:
  python: |-
    # {{statement}}


    def double(n):
        raise NotImplementedError
