apiVersion: v2
name: stowage
description: A Kubernetes scheduler that packs tightly, and moves a few pods so that large ones can start.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
