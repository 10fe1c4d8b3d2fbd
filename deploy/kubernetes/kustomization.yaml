# kubectl apply -k deploy/kubernetes. See docs/deploy.md for the secrets that it needs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: cartal
resources: [namespace.yaml, redis.yaml, server.yaml, worker.yaml]
images:
  - {name: cartal, newName: cartal, newTag: 0.1.0} # where you pushed the image
patches:
  - {path: confinement.yaml, target: {kind: Deployment|StatefulSet}}
