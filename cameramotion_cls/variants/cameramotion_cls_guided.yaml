include: ../cameramotion_cls.yaml
task: cameramotion_cls_guided
tag: cameramotion_guided
process_docs: !function ../utils.guided_docs
