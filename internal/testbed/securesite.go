package testbed

import "path/filepath"

// secureSite holds, by file name, the settings that turn on Kerberos, SPNEGO and HTTPS.
func (c *Cluster) secureSite() map[string]Properties {
	k := c.Kerberos
	if k == nil {
		return nil
	}
	return map[string]Properties{
		"core-site.xml": {
			"hadoop.security.authentication": "kerberos",
			"hadoop.rpc.protection":          "privacy",
			// The daemons run as the default user, which makes it HDFS's superuser.
			"hadoop.security.auth_to_local": "RULE:[2:$1](rm|nn|dn)s/.+/" + DefaultUser + "/ DEFAULT",

			"hadoop.http.filter.initializers":                  "org.apache.hadoop.security.AuthenticationFilterInitializer",
			"hadoop.http.authentication.type":                  "kerberos",
			"hadoop.http.authentication.kerberos.principal":    servicePrincipal("HTTP"),
			"hadoop.http.authentication.kerberos.keytab":       k.serviceKeytab,
			"hadoop.http.authentication.signature.secret.file": filepath.Join(filepath.Dir(k.Config), "cookie-secret"),

			// The load generator logs in once, and acts for each application's user.
			"hadoop.proxyuser." + DefaultUser + ".hosts": loopback,
			"hadoop.proxyuser." + DefaultUser + ".users": "*",

			"testbed.principal": k.Principal,
			"testbed.keytab":    k.Keytab,
		},
		"hdfs-site.xml": {
			"dfs.block.access.token.enable":   "true",
			"dfs.data.transfer.protection":    "privacy",
			"dfs.http.policy":                 "HTTPS_ONLY",
			"dfs.namenode.https-address":      c.address("namenode.http"),
			"dfs.datanode.https.address":      c.address("datanode.http"),
			"dfs.namenode.kerberos.principal": "nn/_HOST@" + realm,
			"dfs.namenode.keytab.file":        k.serviceKeytab,
			"dfs.datanode.kerberos.principal": servicePrincipal("dn"),
			"dfs.datanode.keytab.file":        k.serviceKeytab,

			"dfs.web.authentication.kerberos.principal": servicePrincipal("HTTP"),
		},
		"yarn-site.xml": {
			"yarn.http.policy":     "HTTPS_ONLY",
			"yarn.acl.enable":      "true",
			"yarn.admin.acl":       DefaultUser,
			rmPrefix + "principal": servicePrincipal("rm"),
			rmPrefix + "keytab":    k.serviceKeytab,
		},
		"ssl-server.xml": {
			"ssl.server.keystore.type":        "pkcs12",
			"ssl.server.keystore.location":    k.keystore,
			"ssl.server.keystore.password":    k.keystorePassword,
			"ssl.server.keystore.keypassword": k.keystorePassword,
		},
	}
}
