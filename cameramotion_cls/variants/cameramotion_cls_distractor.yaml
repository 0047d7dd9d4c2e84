include: ../cameramotion_cls.yaml
task: cameramotion_cls_distractor
tag: cameramotion_probes
process_docs: !function ../utils.distractor_docs
