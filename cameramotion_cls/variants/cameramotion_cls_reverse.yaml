include: ../cameramotion_cls.yaml
task: cameramotion_cls_reverse
tag: cameramotion_probes
process_docs: !function ../utils.reverse_docs
