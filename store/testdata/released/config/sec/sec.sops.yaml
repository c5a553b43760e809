OWN_TOKEN: ENC[AES256_GCM,data:M2tWtWEszLxcvbqWsT1eCbk=,iv:GVsWOptiEefbKK/y5sV4YKtXOytvo3dYBW43y2CPGEM=,tag:FASvG27jcbuzzGYC6R1NJA==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBNWTdDeVN6czRGcHJsYlRr
            NlhaM0lkMGI5bVpBb1hva3FiTWtXbFpuRFdnCmw2bzR0RTV6bUxHL1I2NzVRTmZ3
            RDMzZ1dVUlpCTzZ1Sm50SXZZTlRoc00KLS0tIFpVUTBiWHhtUWErMnd0ZG45eDRy
            Nml2WEhiUmFBNlNORXBqVTBqWjJTNjQKClkDGBS+ieRRrQcr6g1Z587GEVsRPiCQ
            em08x5EYrAms0UCZllmipgV+TeSPeDxfAgFX4UauLoYbODz5ySLodQ==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1rr0undh2lk3l2nve4rlymu5kxw4e32vx3zy4w0h0j6x8jkd62ckqyf995g
    lastmodified: "2027-01-02T13:46:44Z"
    mac: ENC[AES256_GCM,data:mik9pGBJQLAOHlDxzbidj8pcp+3BlyC1AXbsbDYdsIlWoL3R0XOahkvbqaOyPEFBJYdXAcu8015uzdi9mLoVywwErm2nYIk3cDMTEVmx4D9ljR1oDQc5fB9y1lPprtFLR49m7VzdPdlwysnf56M7WDivbdWtAjczB2ZVh2Q+v8M=,iv:lKm5Z1QAtajpjITPsT6XxHmP3cWR2bPohyBxmg2tp4U=,tag:ERjbsKMnIeXRK1hr0L1cew==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.3
