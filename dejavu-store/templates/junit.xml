<?xml version="1.0" encoding="UTF-8"?>
{%- let counts = self.counts() %}
<testsuites>
  <testsuite name="{{ name }}" tests="{{ cases.len() }}" failures="{{ counts[0] }}" errors="{{ counts[1] }}" skipped="{{ counts[2] }}" time="{{ "{:.3}"|format(seconds) }}">
  {%- for (case, grade) in cases %}
    <testcase name="{{ case.name }}" classname="{{ name }}" file="{{ name }}" line="{{ case.line }}">
    {%- match grade %}
    {%- when Grade::Passed %}
    {%- when Grade::Failed(count) %}
      <failure type="violation" message="{{ show::counted(**count, "violation") }}">{{ case.text }}
{% for violation in case.violations %}
{{ violation }}
{%- endfor %}
{%- let rest = *count - case.violations.len() as i64 %}
{%- if rest > 0 %}
and {{ show::count(rest) }} more
{%- endif -%}
      </failure>
    {%- when Grade::Error(message) %}
      <error type="incomplete" message="{{ message }}"/>
    {%- when Grade::Skipped %}
      <skipped message="not violated before the run was stopped"/>
    {%- endmatch %}
    </testcase>
  {%- endfor %}
  {%- if let Some(message) = error %}
    <system-err>{{ message }}</system-err>
  {%- endif %}
  </testsuite>
</testsuites>

