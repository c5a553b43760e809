API_TOKEN: ENC[AES256_GCM,data:beXHvsIBSVn+FEy+6gKv+fM1rQ==,iv:DrI9UpTlAOqaYBroZe433a3QpP+zfZ/LzwDeW9WLoc4=,tag:RhUc+3mJbwi9Xo22w+NAfQ==,type:str]
LINES: ENC[AES256_GCM,data:cGlFn347FlIio25V0Q==,iv:FVdU6nlgAlwYSdJZVIAqQCR4rhuem8ybygALKNptBls=,tag:LK/AYLaTQS0DCSj7wRBOVA==,type:str]
BINARY: ENC[AES256_GCM,data:ia0V,iv:Qc4sGO/uxPkYIs2BG4vpIZQkdZ7ULSHPmGGDhSnYBSA=,tag:bwsyupCghWfqlAfKDSefYg==,type:str]
"no": ENC[AES256_GCM,data:CRGq,iv:5wwohjQvjCzAPLPMe+qbjvZYrZIpxqN5g97AgE7A7Z4=,tag:PkwlX+ZzG5Z0VA7d4NRDng==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSB5bW1XVElFcnpGZE01YU1q
            N21vZ21QN3pqRytaMk1iU0I5cmVqVVpOR0JJCjlYRHlDUlUxSHp1MkJKclZoczJx
            UGlXUUFRT0hCbG1OS0FjL05qcHNjbmMKLS0tIC8weWM2cUNhUFVaMndxTzlPanJB
            ekM3TVA3RERnbGtzUUFiOGdHT2ZxaHcKC+5vSFtf7N1wmhadsHeHi3ry/H7jGgbK
            XhAbOvAtcDWBExZm6o/vEW+oYAYrEUNHrP0TJhJKMqjnRXVAR/msaw==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1rr0undh2lk3l2nve4rlymu5kxw4e32vx3zy4w0h0j6x8jkd62ckqyf995g
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBKQnh5VUJUVUJqRi9xUWdn
            T1pWcnc3eGhxZ1lXYmorMWJBUWpXSXhCQ0dZCkJDN1l1MzJCcXdLRzRkWEVjYWd6
            WWFweVJJbHJQWnNSVFZZRjl2MUw1TkUKLS0tIDZzcHdtUWt0NDFobjJoSzY1a1hP
            aWt1SlJhdFUzRGVCWWFQR1ZUMXJibnMKFXG73oxfWLBkxsgUAHrYSCgza35DdJov
            ZC9573gbAE2DzfcyyBwaXiVdlHBCNGoePOd/rjCEBIPS8+QHBo8FBw==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1cwws65jm6mh6keksdcd27ug3p9yf5g6jg642edm8y3p3fkvdxuus42yhjl
    lastmodified: "2027-01-02T13:46:44Z"
    mac: ENC[AES256_GCM,data:DeKByr6xtQmCnoy9IPM5WT5T/5KbylOtjFo+ZHuAjhMdN3ZRFY93brYutOrnhuKORVut9eCvL3pMkRXHvC70AwXpSzMLRQJfyOVIUGMrcB/p1NrHN719Nk8VvFXnhCLLUC1sz8MATTHl3haJUP1cny1zKTzC52s+TTh1a3VyVPM=,iv:0Y41UlZyA1FuhjYR+OnzHrIVZ+uzA+dx8E2lWEQHuNk=,tag:zu+weolth6AiVFuQrSEPcg==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.3
