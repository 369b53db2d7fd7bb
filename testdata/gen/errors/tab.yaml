tools:
	- name: a
