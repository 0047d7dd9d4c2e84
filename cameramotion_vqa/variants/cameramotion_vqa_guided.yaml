include: ../cameramotion_vqa.yaml
task: cameramotion_vqa_guided
tag: cameramotion_guided
process_docs: !function ../utils.guided_docs
