- insert:
    - id: dsh-receipts
      name: dsh-receipts
