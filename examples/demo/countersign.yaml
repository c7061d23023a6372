sandbox: auto
