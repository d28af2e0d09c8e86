apiVersion: pottery.example.com/v1
kind: Firing
metadata: {name: stoneware, labels: {batch: spring}, annotations: {example.com/note: thick walls}}
spec:
  cone: 10
  kilns: 2
  atmosphere: Reduction
  starts: "2025-01-31T09:30:00Z"
  load: 80%
  humidity: 0.5
  glazes: [celadon, tenmoku]
  shelves: {top: 12, bottom: 20}
  notes: {wood: [oak, pine]}
  report: {apiVersion: v1, kind: ConfigMap, metadata: {name: report}, data: {result: good}}
  steps:
    - {name: candle, degrees: 90}
    - {name: climb, degrees: 1280}
    - {name: soak, hold: 30m}
status: {kilns: 0}
---
apiVersion: pottery.example.com/v1
kind: Firing
metadata: {generateName: bisque-}
spec:
  cone: 4
  load: 30
  humidity: null
  steps: [{name: climb, degrees: 1000}]
