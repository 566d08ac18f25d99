format: 1
title: Made up
timezone: Asia/Seoul
roster: roster.csv
late: {percent_per_day: 10, days: 3}
staff: [prof]
assignments:
  - {assignment: double.yaml, due: 2026-03-01 23:59, show_hidden: on-release}
  - {assignment: twice.yaml, due: 2099-03-01 23:59, show_hidden: on-release}
