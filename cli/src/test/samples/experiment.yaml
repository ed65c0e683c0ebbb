clusters: [cluster.csv]
traces:
  - dated.csv
policies: [best-fit, sjf+first-fit]
settings:
  move-cost: [10s, 2m]
seeds: [7]
