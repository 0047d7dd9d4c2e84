include: ../cameramotion_cls.yaml
task: cameramotion_cls_mirror
tag: cameramotion_probes
process_docs: !function ../utils.mirror_docs
