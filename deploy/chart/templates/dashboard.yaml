{{- if .Values.dashboard.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "stowage.name" . }}-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels: {grafana_dashboard: "1"}
data:
  stowage.json: {{ .Files.Get "dashboards/stowage.json" | quote }}
{{- end }}
