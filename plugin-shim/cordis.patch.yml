- insert:
    - id: suzu-memory
      name: dsh-suzu-shim
