include: ../cameramotion_cls.yaml
task: cameramotion_cls_freeze
tag: cameramotion_probes
process_docs: !function ../utils.freeze_docs
