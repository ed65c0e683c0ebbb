package stowage.kube.object;

/** A named priority. Only a manifest needs it: the API server writes the value into each pod. */
public record PriorityClass(String id, int value, boolean isDefault) implements KubeObject {}
