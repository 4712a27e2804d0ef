title: KVX417-101 mapping specifications
examples: true
site:
  lifecycle: draft
