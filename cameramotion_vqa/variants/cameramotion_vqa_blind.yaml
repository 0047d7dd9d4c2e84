include: ../cameramotion_vqa.yaml
task: cameramotion_vqa_blind
tag: cameramotion_probes
process_docs: !function ../utils.blind_docs
