package syntax

import (
	"snowferry/local/snowflake/sqlerr"
	"snowferry/local/snowflake/types"
)

// tagValues reads name = 'value' pairs, stopping before a comma that starts another column's change.
func (p *parser) tagValues(withValues bool) (tags []TagValue) {
	for more := true; more; more = !p.sees(",", "COLUMN") && p.accept(",") {
		tag := TagValue{Tag: p.name()}
		if withValues {
			p.expect("=")
			tag.Value = p.take(stringToken)
		}
		tags = append(tags, tag)
	}
	return tags
}

// withTags reads [WITH] TAG (...) into tags, if that comes next.
func (p *parser) withTags(tags *[]TagValue) bool {
	if !p.accept("WITH", "TAG", "(") && !p.accept("TAG", "(") {
		return false
	}
	*tags = append(*tags, p.tagValues(true)...)
	p.expect(")")
	return true
}

func (p *parser) masking() *Masking {
	masking := &Masking{Policy: p.name()}
	if p.accept("USING") {
		masking.Using = enclosedList(p, p.identifier)
	}
	return masking
}

// governance reads the setting or unsetting of tags or of a masking policy into action, if that comes next.
func (p *parser) governance(action *Action) bool {
	switch {
	case p.accept("SET", "TAG"):
		action.Verb, action.Tags = SetTags, p.tagValues(true)
	case p.accept("UNSET", "TAG"):
		action.Verb, action.Tags = UnsetTags, p.tagValues(false)
	case p.accept("SET", "MASKING", "POLICY"):
		action.Verb, action.Masking = SetPolicy, p.masking()
		action.Force = p.accept("FORCE")
	case p.accept("UNSET", "MASKING", "POLICY"):
		action.Verb = UnsetPolicy
	default:
		return false
	}
	return true
}

func (p *parser) tagActions() []Action {
	verb := SetPolicy
	if p.expectAny("SET", "UNSET") == "UNSET" {
		verb = UnsetPolicy
	}
	return list(p, func() Action {
		p.expect("MASKING", "POLICY")
		return Action{Verb: verb, Masking: &Masking{Policy: p.name()}, Force: p.accept("FORCE")}
	})
}

func (p *parser) rowAccess() *RowAccess {
	policy := p.name()
	p.expect("ON")
	return &RowAccess{Policy: policy, On: enclosedList(p, p.identifier)}
}

func (p *parser) policy(class Class) *Policy {
	p.expect("AS")
	policy := &Policy{Parameters: enclosedList(p, func() Member { return Member{Name: p.identifier(), Type: p.dataType()} })}
	p.expect("RETURNS")
	switch returns := p.dataType().Kind; {
	case class == RowPolicy && returns != types.Boolean:
		sqlerr.Raise(sqlerr.TypeMismatch, "A row access policy must return BOOLEAN.")
	case class == MaskingPolicy && returns != policy.Parameters[0].Type.Kind:
		sqlerr.Raise(sqlerr.TypeMismatch, "Masking policy function argument and return type mismatch.")
	}
	policy.Body = p.policyBody()
	return policy
}

func (p *parser) policyBody() string {
	p.expect("->")
	return p.textOf(func() { p.expr() })
}

func (p *parser) grant() Statement {
	grant := &Grant{Revoke: p.advance().text == "REVOKE", Privilege: ReadUsage}
	switch {
	case p.accept("DATABASE", "ROLE", "SNOWFLAKE", "."):
		p.expectAny("USAGE_VIEWER", "GOVERNANCE_VIEWER")
	case p.accept("IMPORTED", "PRIVILEGES", "ON", "DATABASE", "SNOWFLAKE"):
	case p.accept("APPLY", "MASKING", "POLICY", "ON", "ACCOUNT"):
		grant.Privilege = ApplyMasking
	default:
		if !grant.Revoke && p.acceptAny("USAGE", "SELECT") != "" && p.accept("ON") {
			if class := Class(p.acceptAny("DATABASE", "SCHEMA", "TABLE")); class != "" {
				if name := p.name(); p.accept("TO", "SHARE") {
					return &AddToShare{Class: class, Name: name, Share: p.name()}
				}
			}
		}
		sqlerr.Refuse("privileges other than APPLY MASKING POLICY, those on the database SNOWFLAKE and those of shares")
	}
	if grant.Revoke {
		p.expect("FROM")
	} else {
		p.expect("TO")
	}
	p.accept("ROLE")
	p.identifier()
	return grant
}
