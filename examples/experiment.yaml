# Is moving still worth it when moves are slow? Any option of simulate can be a setting.
traces: [preset:gpu]
policies: [best-fit, stowage]
settings:
  nodes: 30
  draw: 3000
  move-cost: [10s, 5m]
seeds: 3
